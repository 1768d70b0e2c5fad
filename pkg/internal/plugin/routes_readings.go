package plugin

func (d *DataSource) readingRoutes() []route { return nil }
