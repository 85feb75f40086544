image: busybox:1.37
# The page that the server answers with.
greeting: Hello
