<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ id }}</id>
  <title>Changes · browserwatch</title>
  <updated>{{ updated }}</updated>
  <author><name>browserwatch</name></author>
  <link href="{{ home }}"/>
  <link rel="self" href="{{ address }}"/>
  {% for entry in entries %}
  <entry>
    <id>{{ entry.id }}</id>
    <title type="text">{{ entry.title }}</title>
    <updated>{{ entry.updated }}</updated>
    <link href="{{ entry.link }}"/>
    <summary type="text">{{ entry.summary }}</summary>
  </entry>
  {% endfor %}
</feed>
