"""What is done with a shot: link, place, re-partition, spot and retire. Each asks the rules, and tells the writer."""
