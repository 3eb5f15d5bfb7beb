"""What the browser can ask for. Each public function here is an action, called by its name."""
