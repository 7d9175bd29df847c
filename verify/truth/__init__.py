"""The ground truth: definitions and brute force. Nothing here imports refparse."""
