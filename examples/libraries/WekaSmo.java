// Weka's SMO, with the linear kernel. Compile it with Weka and Gson on the class path, and then:
// hingecheck check --command 'java -cp JARS:. WekaSmo [TOLERANCE]' --library
import com.google.gson.Gson;
import java.util.Arrays;
import java.util.Map;
import java.util.Scanner;
import weka.classifiers.functions.SMO;
import weka.core.*;

public class WekaSmo {
    static class Request {
        double[][] X;
        double[] y, weights;
        double C;
    }

    static Map<String, Object> answer(Request r, double tolerance) throws Exception {
        int d = r.X[0].length;
        FastVector columns = new FastVector(), labels = new FastVector();
        for (int j = 0; j < d; j++) columns.addElement(new Attribute("x" + j));
        labels.addElement("-1");
        labels.addElement("1");
        columns.addElement(new Attribute("y", labels));
        Instances data = new Instances("problem", columns, r.y.length);
        data.setClassIndex(d);
        for (int i = 0; i < r.y.length; i++) {
            double[] row = Arrays.copyOf(r.X[i], d + 1);
            row[d] = r.y[i] > 0 ? 1 : 0;
            data.add(new Instance(r.weights == null ? 1 : r.weights[i], row));
        }
        SMO smo = new SMO();
        smo.setC(r.C);
        smo.setToleranceParameter(tolerance);
        smo.setFilterType(new SelectedTag(SMO.FILTER_NONE, SMO.TAGS_FILTER));
        smo.buildClassifier(data);
        double[] w = new double[d], stored = smo.sparseWeights()[0][1];
        for (int k = 0; k < stored.length; k++) w[smo.sparseIndices()[0][1][k]] = stored[k];
        return Map.of("w", w, "b", -smo.bias()[0][1]);
    }

    public static void main(String[] args) {
        double tolerance = args.length > 0 ? Double.parseDouble(args[0]) : 1e-3;
        Gson gson = new Gson();
        System.out.println("{\"protocol\": 1, \"features\": [\"weights\"]}");
        for (Scanner lines = new Scanner(System.in); lines.hasNextLine(); ) {
            Request request = gson.fromJson(lines.nextLine(), Request.class);
            try {
                System.out.println(gson.toJson(answer(request, tolerance)));
            } catch (Exception error) {
                System.out.println(gson.toJson(Map.of("error", error.toString())));
            }
        }
    }
}
