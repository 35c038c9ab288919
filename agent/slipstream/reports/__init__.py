"""Pictures, videos and the HTML report of stored runs."""
