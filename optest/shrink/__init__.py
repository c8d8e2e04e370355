"""From a failure to a small one, and to a script that shows it without optest."""
