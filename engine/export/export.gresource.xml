<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/millrace/export">
    <file>airflow_dag.py</file>
  </gresource>
</gresources>
