greeting: It works
