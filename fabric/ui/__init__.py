"""Widgets and session state. Nothing outside this package and the pages imports Streamlit."""
