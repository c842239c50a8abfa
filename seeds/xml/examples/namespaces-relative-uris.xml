<a xmlns="relative/path" xmlns:b="../up?x#y" xmlns:c="//host/path" xmlns:d="/root" xmlns:e="#part" xmlns:f="not a uri" xmlns:g="http://host:port/" xmlns:h="%zz" xmlns:i="it's &quot;x&quot;"/>
