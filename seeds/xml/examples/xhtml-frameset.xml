<!DOCTYPE html SYSTEM "http://www.w3.org/TR/xhtml1/DTD/xhtml1-frameset.dtd">
<html><head/><frameset><frame name="left"/></frameset></html>
