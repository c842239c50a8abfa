<!DOCTYPE note SYSTEM "dtds/note.dtd">
<note>Hello</note>
