"""Checks what a program hands to torch.load and its kin, before they see it."""
