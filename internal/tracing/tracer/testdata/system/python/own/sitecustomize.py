import os

os.environ["PRELOADED"] = "yes"
