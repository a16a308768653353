"""What spans the apps: a project as a whole, its people, the queue, and deleting."""
