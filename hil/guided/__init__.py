"""Routines that prompt a wearer, or drive the simulated one."""
