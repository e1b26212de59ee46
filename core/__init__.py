"""Bytes to words. Fed data, returns events: opens no port, reads no clock, starts no thread."""
