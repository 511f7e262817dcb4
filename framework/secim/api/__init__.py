"""What a plugin sees: the kinds of component, and what each is given and gives back."""
