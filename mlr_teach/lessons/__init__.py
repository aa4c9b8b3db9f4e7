"""The figures, labs, exercises and theorems of each lesson. `registry` discovers them."""
