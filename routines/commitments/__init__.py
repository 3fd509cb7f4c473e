"""What members have decided to do again and again."""
