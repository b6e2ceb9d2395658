"""The curator's pages: queues, the review screen and academics."""
