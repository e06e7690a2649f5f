"""Words, numbers, facts about sticks, and the stand-ins for viper."""
