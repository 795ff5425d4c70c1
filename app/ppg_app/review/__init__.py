"""After a recording: the archive, reports and the review app. They need the `review` extra."""
