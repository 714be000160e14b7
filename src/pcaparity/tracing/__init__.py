"""Running scripts, watching them make their PCAs, and auditing those in pairs."""
