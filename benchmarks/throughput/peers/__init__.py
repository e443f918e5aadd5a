"""The same job in other libraries. Each module is a program that takes one argument: a `Task` as JSON."""
