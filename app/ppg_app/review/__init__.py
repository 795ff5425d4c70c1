"""The review app: a local server, and its Streamlit pages. It needs the `review` extra."""
