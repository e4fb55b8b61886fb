"""The recipe of the bundled encoder. Its README says how to run it."""
