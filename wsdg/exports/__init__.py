"""What others read: tables, the report and the cleaned folder."""
