"""The peer: the least that a Streamlit app with a slider can do, on default settings."""

import streamlit as st

st.title(f"{st.slider('Leaves', 1, 64, 16)} leaves")
