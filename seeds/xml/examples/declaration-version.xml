<?xml version="1.1" standalone="no"?>
<a>&#x85;</a>
