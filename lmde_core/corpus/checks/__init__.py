"""What could spoil an experiment unnoticed: absent or misspelt labels, and copied sessions."""
