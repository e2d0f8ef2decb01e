"""Pictures and web pages of what was learned."""
