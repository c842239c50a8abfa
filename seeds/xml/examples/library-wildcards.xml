<library xmlns:x="urn:x" x:owner="me" xml:lang="en"><extra size="2" xml:space="preserve"><anything n="1">text</anything><book><title>A</title></book><x:skipped><x:deep/></x:skipped></extra></library>
