"""Whether a transcript keeps to the alphabets of its languages. docs/rule.md states the rule."""
