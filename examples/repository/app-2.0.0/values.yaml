message: It works
