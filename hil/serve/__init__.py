"""Being a glove for another program, on a pty or a loopback TCP port."""
