<?xml version="1.0" encoding="EUC-JP"?>
<p lang="ja">&#x3042;</p>
