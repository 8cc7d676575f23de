"""Plumbing that every reader shares: bytes to text, and tables as spreadsheets save them."""
