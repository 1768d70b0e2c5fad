package plugin

func (d *DataSource) tableRoutes() []route { return nil }
