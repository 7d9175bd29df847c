"""The course of an audit: making the calls, and diagnosing those that fail."""
