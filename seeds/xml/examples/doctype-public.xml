<!DOCTYPE note PUBLIC "-//Example//DTD Note 1.0//EN" 'http://example.com/a/../"note".dtd' [<!ELEMENT note ANY>]>
<note/>
