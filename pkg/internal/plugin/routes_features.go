package plugin

func (d *DataSource) featureRoutes() []route { return nil }
