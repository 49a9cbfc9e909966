-- Results of one series differ only in what their source files held. It is NULL for a result that belongs to none.
ALTER TABLE operator_port_cache ADD COLUMN series TEXT;
