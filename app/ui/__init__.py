"""What people see and hear: plots, reports, the live page and speech."""
