"""What is known of a document beside its text, such as its author and its date."""
