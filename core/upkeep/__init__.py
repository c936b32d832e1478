"""Set-up, the doctor and the demo."""
