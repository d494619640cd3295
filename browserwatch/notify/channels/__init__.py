"""The kinds of receiver. Each has all of its code in one module or package."""
