"""Work for quiet time: the queue, and topic pages, reviews and lessons."""
