<!DOCTYPE a [<!ENTITY a "0123456789"><!ENTITY b "&a; and &a;"><!ENTITY c "&b; or &b;">]>
<a title="&c;">&c;&c;</a>
