<a xmlns="http://example.com/a"><b xmlns="urn:b"><c/></b><d xmlns=""><e/></d><f xmlns="http://example.com/a"/></a>
