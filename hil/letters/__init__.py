"""Fingerspelling from pictures and gloves: reading, collecting, training and scoring."""
