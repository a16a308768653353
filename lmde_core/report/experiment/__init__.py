"""An experiment's page: a module for each subject, with its sections, tables and figures."""
