"""The review app, in Streamlit."""
