<!DOCTYPE a SYSTEM "a.dtd">
<a title="&outside;">&outside;</a>
