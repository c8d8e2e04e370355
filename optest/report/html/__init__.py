"""`optest report`: results as a page, and as Markdown tables."""
